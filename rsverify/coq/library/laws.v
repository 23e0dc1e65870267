(* The laws by which the kernel brings a term to its normal form. *)
Lemma exp_split u a b : u = a + b -> exp u = exp a * exp b.
Proof. intros ->. apply exp_plus. Qed.

Lemma exp_scale u c a : u = c * a -> exp u = power (exp a) c.
Proof. intros ->. now rewrite power_positive, ln_exp by apply exp_pos. Qed.

Lemma exp_of_log u c a : u = c * ln a -> 0 < a -> exp u = power a c.
Proof. intros -> ?. now rewrite power_positive. Qed.

Lemma power_of_exp a c : power (exp a) c = exp (c * a).
Proof. symmetry. now apply exp_scale. Qed.

Lemma power_split u a k b n m : u = power a k * b -> 0 < a -> k * n = m -> power u n = power a m * power b n.
Proof. intros -> ? <-. rewrite power_of_product, power_of_power; auto using power_above_0. lra. Qed.

Lemma power_nested u a k n m : u = power a k -> 0 <= a -> k * n = m -> power u n = power a m.
Proof. intros -> ? <-. now apply power_of_power. Qed.

Lemma ln_nested u a k : u = power a k -> 0 < a -> ln u = k * ln a.
Proof. intros -> ?. now rewrite power_positive, ln_exp. Qed.

Lemma ln_split u a k b : u = power a k * b -> 0 < a -> 0 < b -> ln u = k * ln a + ln b.
Proof. intros -> ? ?. rewrite ln_mult, (ln_nested _ a k); auto using power_above_0. Qed.

Lemma abs_of_nonnegative x : 0 <= x -> Rabs x = x.
Proof. apply Rabs_pos_eq. Qed.

Lemma abs_of_nonpositive x : 0 <= - x -> Rabs x = - x.
Proof. intros. apply Rabs_left1. lra. Qed.

Lemma abs_split u a b : u = a * b -> Rabs u = Rabs a * Rabs b.
Proof. intros ->. apply Rabs_mult. Qed.

Lemma sign_of_positive x : 0 < x -> sign x = 1.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma sign_of_negative x : 0 < - x -> sign x = -1.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma sign_of_zero x : x = 0 -> sign x = 0.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

(* The kernel's atom that is 1 where a power has a value. *)
Definition power_exists x y :=
  if Rlt_dec 0 x then 1 else if Rlt_dec x 0 then if Req_EM_T (floor y) y then 1 else 0 else if Rle_dec 0 y
    then 1 else 0.

Lemma exists_is_1 x y : has_power x y -> power_exists x y = 1.
Proof.
  unfold power_exists.
  intros [|[|[? W%floor_whole]]]; destruct (Req_EM_T (floor y) y), (Rle_dec 0 y); repeat destruct Rlt_dec;
    lra.
Qed.

Lemma exists_intro x y : has_power x y -> 0 < power_exists x y.
Proof. intros ->%exists_is_1. lra. Qed.

Lemma exists_elim x y : 0 < power_exists x y -> has_power x y.
Proof.
  unfold power_exists, has_power. repeat destruct Rlt_dec; auto.
  - destruct Req_EM_T as [<-|]; [auto using whole_floor|lra].
  - destruct Rle_dec; [right; left|]; lra.
Qed.

Lemma has_power_positive x y : 0 < x -> has_power x y.
Proof. now left. Qed.

Lemma has_power_nonnegative x y : 0 <= x -> 0 <= y -> has_power x y.
Proof. unfold has_power. intros [|] ?; auto. Qed.

Lemma has_power_natural x y : 0 <= floor y - y -> 0 <= y -> has_power x y.
Proof. unfold has_power. intros W%whole_intro ?. destruct (Rtotal_order x 0) as [|[|]]; auto. Qed.

Lemma has_power_whole x y : 0 <= floor y - y -> 0 < Rabs x -> has_power x y.
Proof.
  unfold has_power. intros W%whole_intro A. destruct (Rtotal_order x 0) as [|[->|]]; auto.
  rewrite Rabs_R0 in A. lra.
Qed.

Lemma has_power_needs x q : has_power x (num q) -> holds (kind_of (negb (is_whole q)) (less q 0)) x.
Proof. destruct (is_whole_spec q); compare_all; simpl; intros [|[|[]]]; try easy; lra. Qed.

Lemma has_power_from x q : holds (kind_of (negb (is_whole q)) (less q 0)) x -> has_power x (num q).
Proof.
  unfold has_power.
  destruct (is_whole_spec q); compare_all; simpl; destruct (Rtotal_order x 0) as [|[|]]; auto; lra.
Qed.

(* The functions of a statement, in those of the normal form. *)
Lemma unfold_Rdiv x y : x / y = x * power y (-1).
Proof. now rewrite power_inverse. Qed.

Lemma unfold_sqrt x : 0 <= x -> sqrt x = power x (1 / 2).
Proof.
  intros [| <-]; [|rewrite power_of_0, sqrt_0; lra].
  rewrite <- Rpower_sqrt, power_positive by easy. unfold Rpower. f_equal. lra.
Qed.

Lemma unfold_ceil x : ceil x = - floor (- x).
Proof. easy. Qed.

Lemma unfold_cosh x : cosh x = 1 / 2 * (exp x + exp (- x)).
Proof. unfold cosh. lra. Qed.

Lemma unfold_sinh x : sinh x = 1 / 2 * (exp x - exp (- x)).
Proof. unfold sinh. lra. Qed.

Lemma unfold_tanh x : tanh x = 1 - 2 * power (exp (2 * x) + 1) (-1).
Proof.
  unfold tanh, sinh, cosh. replace (2 * x) with (x + x) by ring. rewrite power_inverse, exp_plus, exp_Ropp.
  pose proof (exp_pos x). field. nra.
Qed.

Lemma unfold_Rmin x y : Rmin x y = 1 / 2 * (x + y - Rabs (x - y)).
Proof. unfold Rmin, Rabs. destruct Rle_dec, Rcase_abs; lra. Qed.

Lemma unfold_Rmax x y : Rmax x y = 1 / 2 * (x + y + Rabs (x - y)).
Proof. unfold Rmax, Rabs. destruct Rle_dec, Rcase_abs; lra. Qed.

Lemma relent_shift p : 0 <= p -> 0 < p + 1 - sign p.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma relent_elim p q : 0 <= p -> 0 <= q -> p = 0 \/ 0 < q -> 0 < q + 1 - sign p.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma relent_intro p q : 0 <= p -> 0 < q + 1 - sign p -> p = 0 \/ 0 < q.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma unfold_relent p q : 0 <= p -> 0 < q + 1 - sign p ->
  relent p q = p * (ln (p + 1 - sign p) - ln (q + 1 - sign p)).
Proof.
  unfold relent. intros. destruct Req_EM_T as [->|]; [ring|]. rewrite sign_of_positive in * by lra.
  unfold Rdiv. rewrite ln_mult, ln_Rinv; try apply Rinv_0_lt_compat; try lra. unfold Rminus.
  repeat f_equal; ring.
Qed.

Lemma le_intro x y : 0 <= y - x -> x <= y.
Proof. lra. Qed.

Lemma le_elim x y : x <= y -> 0 <= y - x.
Proof. lra. Qed.

Lemma lt_intro x y : 0 < y - x -> x < y.
Proof. lra. Qed.

Lemma lt_elim x y : x < y -> 0 < y - x.
Proof. lra. Qed.

Lemma ne_intro x y : 0 < Rabs (y - x) -> x <> y.
Proof. unfold Rabs. destruct Rcase_abs; lra. Qed.

Lemma ne_elim x y : x <> y -> 0 < Rabs (y - x).
Proof. unfold Rabs. destruct Rcase_abs; lra. Qed.

Lemma eq_intro x y : 0 <= y - x -> 0 <= - (y - x) -> x = y.
Proof. lra. Qed.

Lemma eq_elim x y : x = y -> 0 <= y - x.
Proof. lra. Qed.

Lemma eq_elim_back x y : x = y -> 0 <= - (y - x).
Proof. lra. Qed.

(* The kernel's rules of algebra, and its laws. *)
Lemma rule_combination x z : 0 < x -> z = 0 -> x + z = 0 -> False.
Proof. lra. Qed.

Lemma add_zero_multiple z u v : z = 0 -> u = 0 -> z + u * v = 0.
Proof. intros -> ->. ring. Qed.

Lemma rule_equals k (f : R -> R) x y : 0 <= y - x -> 0 <= - (y - x) -> holds k (f x) -> holds k (f y).
Proof. intros. now replace y with x by lra. Qed.

Lemma rule_integrality x : whole x -> 0 < x -> 0 < 1 - x -> False.
Proof. intros W. pose proof (whole_gap 0 x (whole_number 0) W). lra. Qed.

Lemma whole_add x y : whole x -> whole y -> whole (x + y).
Proof. intros [m ->] [n ->]. rewrite <- plus_IZR. apply whole_number. Qed.

Lemma whole_mul x y : whole x -> whole y -> whole (x * y).
Proof. intros [m ->] [n ->]. rewrite <- mult_IZR. apply whole_number. Qed.

Lemma whole_neg x : whole x -> whole (- x).
Proof. intros [n ->]. rewrite <- opp_IZR. apply whole_number. Qed.

Lemma whole_pow x p : whole x -> whole (power x (IZR (Zpos p))).
Proof. intros [n ->]. rewrite power_whole. simpl. rewrite pow_IZR. apply whole_number. Qed.

Lemma rule_definition x y : x = y -> 0 < x - y -> False.
Proof. lra. Qed.

Lemma power_of_zero_base y : 0 < y -> power 0 y = 0.
Proof. intros. apply power_of_0. lra. Qed.

Lemma next_power x y : 0 <= floor y - y -> 0 <= y -> power x (1 + y) = x * power x y.
Proof. intros W%whole_intro ?. rewrite power_add, power_1; auto using whole_number. right. lra. Qed.

Lemma floor_below x : 0 <= x - floor x.
Proof. pose proof (floor_bounds x). lra. Qed.

Lemma floor_above x : 0 < floor x + 1 - x.
Proof. pose proof (floor_bounds x). lra. Qed.

Lemma exp_tangent x : 0 <= exp x - 1 - x.
Proof. pose proof (exp_ineq1_le x). lra. Qed.

Lemma rule_induction (P : R -> Prop) :
  (forall r, (forall s, 0 <= s -> 0 <= r - 1 - s -> P s) -> P r) -> forall r, P r.
Proof.
  intros H. assert (A : forall n r, r < INR n -> P r).
  { induction n; intros r L; apply H; intros s ? ?; [simpl in L; lra|]. apply IHn. rewrite S_INR in L. lra. }
  intros r. apply (A (Z.to_nat (up r))). destruct (archimed r). rewrite INR_IZR_INZ.
  apply Rlt_le_trans with (IZR (up r)); auto. apply IZR_le. lia.
Qed.
