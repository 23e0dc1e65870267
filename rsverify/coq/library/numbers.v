From Coq Require Import QArith Qabs Qround Qreals Lra Lia List Bool.
Import ListNotations.
Open Scope R_scope.
Unset Lia Cache. Unset Nia Cache. Unset Nra Cache.
Strategy 1000 [exp ln sqrt Rabs IZR Rle PI floor power].

(* A test that comes out true. The tactic leaves the computation to Qed, so that it is done once. *)
Notation computed := ltac:(vm_cast_no_check (eq_refl true)) (only parsing).

Definition num (q : Q) : R :=
  match Qden q with 1%positive => IZR (Qnum q) | d => IZR (Qnum q) / IZR (Zpos d) end.

Lemma num_Q2R q : num q = Q2R q.
Proof. destruct q as [n []]; unfold num, Q2R; simpl; auto. field. Qed.

Lemma num_red a : num (Qred a) = num a.
Proof. rewrite !num_Q2R. apply Qeq_eqR, Qred_correct. Qed.

Definition qadd a b := Qred (a + b).
Definition qmul a b := Qred (a * b).

Lemma num_add a b : num (qadd a b) = num a + num b.
Proof. unfold qadd. rewrite num_red, !num_Q2R. apply Q2R_plus. Qed.

Lemma num_mul a b : num (qmul a b) = num a * num b.
Proof. unfold qmul. rewrite num_red, !num_Q2R. apply Q2R_mult. Qed.

Lemma num_opp a : num (- a) = - num a.
Proof. rewrite !num_Q2R. apply Q2R_opp. Qed.

Definition less a b := negb (Qle_bool b a).

Lemma less_spec a b : BoolSpec (num a < num b) (num b <= num a) (less a b).
Proof.
  unfold less. destruct (Qle_bool b a) eqn:E; constructor; rewrite !num_Q2R.
  - now apply Qle_Rle, Qle_bool_iff.
  - apply Qlt_Rlt, Qnot_le_lt. rewrite <- Qle_bool_iff. congruence.
Qed.

Lemma same_num a b : Qeq_bool a b = true -> num a = num b.
Proof. intros. rewrite !num_Q2R. now apply Qeq_eqR, Qeq_bool_eq. Qed.

Ltac compare_all :=
  repeat match goal with |- context [less ?a ?b] => destruct (less_spec a b); cbn [andb orb negb] end;
  change (num 0) with 0 in *.

Lemma floor_bounds x : floor x <= x < floor x + 1.
Proof. unfold floor. destruct (base_Int_part x). lra. Qed.

Lemma whole_gap x y : whole x -> whole y -> x < y -> x + 1 <= y.
Proof. intros [m ->] [n ->] H. apply lt_IZR in H. rewrite <- plus_IZR. apply IZR_le. lia. Qed.

Lemma whole_number n : whole (IZR n).
Proof. now exists n. Qed.

Lemma whole_floor x : whole (floor x).
Proof. apply whole_number. Qed.

Lemma floor_is x n : 0 <= x - IZR n -> 0 < IZR n + 1 - x -> floor x = IZR n.
Proof.
  intros. pose proof (floor_bounds x).
  pose proof (whole_gap _ _ (whole_floor x) (whole_number n)).
  pose proof (whole_gap _ _ (whole_number n) (whole_floor x)). lra.
Qed.

Lemma floor_whole x : whole x -> floor x = x.
Proof. intros [n ->]. apply floor_is; lra. Qed.

Lemma whole_intro x : 0 <= floor x - x -> whole x.
Proof. intros. pose proof (floor_bounds x). replace x with (floor x) by lra. apply whole_floor. Qed.

Lemma whole_elim x : whole x -> 0 <= floor x - x.
Proof. intros H. rewrite (floor_whole x H). lra. Qed.

Definition is_whole (q : Q) := Qeq_bool q (inject_Z (Qfloor q)).

Lemma is_whole_spec q : BoolSpec (whole (num q)) (~ whole (num q)) (is_whole q).
Proof.
  unfold is_whole. destruct Qeq_bool eqn:E; constructor.
  - exists (Qfloor q). now rewrite (same_num _ _ E).
  - intros [n H]. change (IZR n) with (num (inject_Z n)) in H. rewrite !num_Q2R in H. apply eqR_Qeq in H.
    apply Qeq_bool_neq in E. apply E. now rewrite (Qfloor_comp _ _ H), Qfloor_Z.
Qed.

Lemma power_whole x n : power x (IZR n) = powerRZ x n.
Proof.
  pose proof (floor_whole _ (whole_number n)) as H. unfold power. destruct Req_EM_T; [|easy].
  f_equal. now apply eq_IZR.
Qed.

Lemma power_natural x n : x ^ n = power x (IZR (Z.of_nat n)).
Proof. rewrite power_whole. apply pow_powerRZ. Qed.

Lemma power_0 x : power x 0 = 1.
Proof. apply power_whole. Qed.

Lemma power_1 x : power x 1 = x.
Proof. rewrite power_whole. simpl. ring. Qed.

Lemma power_positive x y : 0 < x -> power x y = exp (y * ln x).
Proof.
  intros. unfold power. destruct Req_EM_T as [E|].
  - rewrite powerRZ_Rpower by easy. fold (floor y). now rewrite E.
  - now destruct Rlt_dec.
Qed.

Lemma power_root x y : ~ whole y -> x <= 0 -> power x y = 0.
Proof.
  intros H ?. unfold power. destruct Req_EM_T as [E|].
  - destruct H. rewrite <- E. apply whole_floor.
  - destruct Rlt_dec; lra.
Qed.

Lemma power_of_0 y : y <> 0 -> power 0 y = 0.
Proof.
  intros. unfold power. destruct Req_EM_T as [E|]; [|destruct Rlt_dec; lra].
  unfold floor in E. destruct (Int_part y); simpl; [lra| |]; rewrite pow_i by lia; auto using Rinv_0.
Qed.

Lemma power_of_1 y : power 1 y = 1.
Proof. rewrite power_positive, ln_1, Rmult_0_r by lra. apply exp_0. Qed.

Lemma power_above_0 x y : 0 < x -> 0 < power x y.
Proof. intros. rewrite power_positive by easy. apply exp_pos. Qed.

Lemma power_at_least_0 x y : 0 <= x -> 0 <= power x y.
Proof.
  intros [| <-]; [left; now apply power_above_0|].
  destruct (Req_dec y 0) as [->|]; [rewrite power_0|rewrite power_of_0]; lra.
Qed.

Lemma power_of_product x y z : 0 < x -> power (x * y) z = power x z * power y z.
Proof.
  intros. destruct (Rlt_dec 0 y); [rewrite !power_positive, ln_mult, <- exp_plus by nra; f_equal; ring|].
  unfold power. destruct Req_EM_T; [apply powerRZ_mult|]. repeat destruct Rlt_dec; nra.
Qed.

Lemma power_of_power x y z : 0 <= x -> power (power x y) z = power x (y * z).
Proof.
  intros [| <-].
  - rewrite !(power_positive x), power_positive, ln_exp by auto using exp_pos. f_equal. ring.
  - destruct (Req_dec z 0) as [->|]; [now rewrite Rmult_0_r, !power_0|].
    destruct (Req_dec y 0) as [->|]; [now rewrite Rmult_0_l, power_0, power_of_1|].
    rewrite (power_of_0 y), !power_of_0; auto using Rmult_integral_contrapositive_currified.
Qed.

Lemma power_add_positive x y z : 0 < x -> power x (y + z) = power x y * power x z.
Proof. intros. rewrite !power_positive, <- exp_plus by easy. f_equal. ring. Qed.

Lemma power_add x y z : 0 <= x \/ whole y /\ whole z -> x <> 0 \/ 0 <= y /\ 0 <= z ->
  power x (y + z) = power x y * power x z.
Proof.
  intros A B. destruct (Req_dec x 0) as [->|].
  - destruct (Req_dec y 0) as [->|]; [rewrite Rplus_0_l, power_0; ring|].
    rewrite (power_of_0 y), power_of_0; lra.
  - destruct A as [|[[m ->] [n ->]]]; [apply power_add_positive; lra|].
    rewrite <- plus_IZR, !power_whole. now apply powerRZ_add.
Qed.

Lemma power_inverse x : power x (-1) = / x.
Proof. rewrite power_whole. simpl. f_equal. ring. Qed.

Lemma power_negative x n : power x (- n) = / power x n.
Proof.
  destruct (Req_dec (floor n) n) as [<-|N].
  - unfold floor. rewrite <- opp_IZR, !power_whole. apply powerRZ_neg'.
  - destruct (Rlt_dec 0 x); [rewrite !power_positive, <- exp_Ropp by easy; f_equal; ring|].
    rewrite !power_root, Rinv_0; try lra; contradict N; apply floor_whole; auto.
    destruct N as [k K]. exists (- k)%Z. rewrite opp_IZR. lra.
Qed.

Lemma power_of_opposite x n : power (- x) (IZR n) = if Z.even n then power x (IZR n) else - power x (IZR n).
Proof.
  assert (P : forall p,
    (- x) ^ Pos.to_nat p = if Z.even (Zpos p) then x ^ Pos.to_nat p else - x ^ Pos.to_nat p).
  { intros [p|p|]; rewrite ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO; cbn [Z.even pow];
      rewrite ?pow_sqr, ?Rmult_opp_opp; simpl; ring. }
  rewrite !power_whole. destruct n; cbn [powerRZ]; auto. rewrite P. destruct p; simpl; auto using Rinv_opp.
Qed.

Lemma power_even x n : Z.even n = true -> power x (IZR n) = power (Rabs x) (IZR n).
Proof. intros E. unfold Rabs. destruct Rcase_abs; auto. now rewrite power_of_opposite, E. Qed.

(* What is known of a number's sign. *)
Inductive kind := Any | Nonnegative | Nonzero | Positive.
Definition holds k x :=
  match k with Any => True | Nonnegative => 0 <= x | Nonzero => x <> 0 | Positive => 0 < x end.
Definition no_minus k := match k with Nonnegative | Positive => true | _ => false end.
Definition no_zero k := match k with Nonzero | Positive => true | _ => false end.
Definition kind_of (m z : bool) :=
  if m then if z then Positive else Nonnegative else if z then Nonzero else Any.

Lemma weaken a b x : kind_of (no_minus a && no_minus b) (no_zero a && no_zero b) = b -> holds a x ->
  holds b x.
Proof. destruct a, b; simpl; try easy; lra. Qed.

Lemma join a b x : holds a x -> holds b x ->
  holds (kind_of (no_minus a || no_minus b) (no_zero a || no_zero b)) x.
Proof. destruct a, b; simpl; lra. Qed.

Lemma carry k x y : x = y -> holds k x -> holds k y.
Proof. now intros ->. Qed.

Lemma sign_of_number q : holds (kind_of (negb (less q 0)) (less q 0 || less 0 q)) (num q).
Proof. compare_all; simpl; lra. Qed.

Lemma sign_of_product a b x y : holds a x -> holds b y ->
  holds (kind_of (no_minus a && no_minus b) (no_zero a && no_zero b)) (x * y).
Proof. destruct a, b; simpl; intros; auto; try apply Rmult_integral_contrapositive_currified; nra. Qed.

Lemma sign_of_sum a b x y : holds a x -> holds b y ->
  holds (if no_minus a && no_minus b then kind_of true (no_zero a || no_zero b) else Any) (x + y).
Proof. destruct a, b; simpl; lra. Qed.

Lemma sign_of_abs k x : holds k x -> holds (kind_of true (no_zero k)) (Rabs x).
Proof. unfold Rabs. destruct k, Rcase_abs; simpl; lra. Qed.

Lemma sign_of_power k x y : holds k x -> holds (if no_minus k then k else Any) (power x y).
Proof. destruct k; simpl; auto using power_above_0, power_at_least_0. Qed.

Lemma sign_of_whole_power k x n : holds k x ->
  holds (kind_of (no_minus k || Z.even n) (no_zero k)) (power x (IZR n)).
Proof.
  intros H. destruct (Z.even n) eqn:E.
  - rewrite power_even by easy. apply sign_of_abs, (sign_of_power _ _ (IZR n)) in H. now destruct k.
  - destruct k; simpl; auto using power_above_0, power_at_least_0. rewrite power_whole. now apply powerRZ_NOR.
Qed.

Lemma abs_nonzero x : Rabs x <> 0 -> x <> 0.
Proof. intros H ->. apply H, Rabs_R0. Qed.

Lemma factor_nonzero x y z : z = x * y -> z <> 0 -> y <> 0.
Proof. intros -> H ->. lra. Qed.

Lemma factor_sign k x y z : z = x * y -> 0 < x -> holds k z -> holds k y.
Proof. intros ->. destruct k; simpl; nra. Qed.

Lemma base_nonzero x y : y <> 0 -> power x y <> 0 -> x <> 0.
Proof. intros ? H ->. now apply H, power_of_0. Qed.

Lemma base_nonnegative x n : Z.even n = false -> 0 <= power x (IZR n) -> 0 <= x.
Proof.
  intros E H. pose proof (power_above_0 (- x) (IZR n)) as P. rewrite power_of_opposite, E in P. lra.
Qed.

Definition opposite k := match k with Positive => Nonnegative | _ => Positive end.

Lemma clash k x : no_minus k = true -> holds k x -> holds (opposite k) (- x) -> False.
Proof. destruct k; simpl; try easy; lra. Qed.

Lemma rule_cases k x (P : Prop) : (holds k x -> P) -> (holds (opposite k) (- x) -> P) -> no_minus k = true ->
  P.
Proof.
  destruct k; simpl; try easy; intros A B _; destruct (Rtotal_order x 0) as [|[|]]; (apply A;
    lra) || (apply B; lra).
Qed.

Lemma by_contradiction k x : no_minus k = true -> (holds (opposite k) (- x) -> False) -> holds k x.
Proof. intros E H. now apply (rule_cases k x). Qed.

Lemma false_number k q :
  (if no_minus k then less q 0 else false) || (no_zero k && Qeq_bool q 0) = true -> holds k (num q) -> False.
Proof.
  pose proof (same_num q 0).
  destruct k, Qeq_bool; simpl; compare_all; try easy; try specialize (H eq_refl); lra.
Qed.

Lemma both_ways x : 0 <= x -> 0 <= - x -> x = 0.
Proof. lra. Qed.
