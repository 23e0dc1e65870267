(* A function of one variable, with its derivative. *)
Inductive curve := Argument | Fixed (c : R) | Minus (a : curve) | Plus (a b : curve) | Times (a b : curve)
  | Raised (a : curve) (n : Q) | Exp (a : curve) | Log (a : curve).
Fixpoint value c x :=
  match c with
  | Argument => x | Fixed c => c | Minus a => - value a x
  | Plus a b => value a x + value b x | Times a b => value a x * value b x
  | Raised a n => power (value a x) (num n) | Exp a => exp (value a x) | Log a => ln (value a x)
  end.
Fixpoint slope c x :=
  match c with
  | Argument => 1 | Fixed _ => 0 | Minus a => - slope a x
  | Plus a b => slope a x + slope b x | Times a b => slope a x * value b x + value a x * slope b x
  | Raised a n => num n * power (value a x) (num (qadd n (-1))) * slope a x
  | Exp a => exp (value a x) * slope a x | Log a => power (value a x) (-1) * slope a x
  end.
(* The curve has a value at x; if smooth, it takes no root of 0. *)
Fixpoint regular (smooth : bool) c x :=
  match c with
  | Argument | Fixed _ => True | Minus a | Exp a => regular smooth a x
  | Plus a b | Times a b => regular smooth a x /\ regular smooth b x
  | Raised a n => regular smooth a x /\
      holds (kind_of (negb (is_whole n)) (negb (less 0 n) || smooth && negb (is_whole n))) (value a x)
  | Log a => regular smooth a x /\ 0 < value a x
  end.

Lemma derivative_near f g x d r : 0 < r -> (forall y, x - r < y < x + r -> f y = g y) ->
  derivable_pt_lim f x d -> derivable_pt_lim g x d.
Proof. intros. apply (derivable_pt_lim_locally_ext f g x (x - r) (x + r)); auto. lra. Qed.

Lemma derivative_of_power x n : 0 < x \/ whole n /\ (x <> 0 \/ 0 < n) ->
  derivable_pt_lim (fun y => power y n) x (n * power x (n + -1)).
Proof.
  assert (P : forall x n, 0 < x -> derivable_pt_lim (fun y => power y n) x (n * power x (n + -1))).
  { intros u m U. apply (derivative_near (fun y => Rpower y m) _ _ _ u U).
    - intros. rewrite power_positive; auto. lra.
    - rewrite power_positive by easy. now apply derivable_pt_lim_power. }
  intros [|[[k ->] H]]; auto. destruct (Z_lt_dec 0 k).
  - replace k with (Z.of_nat (S (Z.to_nat (k - 1)))) by lia. set (m := Z.to_nat _).
    replace (IZR (Z.of_nat (S m)) + -1) with (IZR (Z.of_nat m)) by (rewrite <- plus_IZR; f_equal; lia).
    rewrite <- power_natural. rewrite <- INR_IZR_INZ at 1.
    apply (derivative_near (fun y => y ^ S m) _ _ _ 1); [lra|intros;
      apply power_natural|apply derivable_pt_lim_pow].
  - destruct H as [H|H%lt_IZR]; [|easy]. destruct (Rlt_dec 0 x); auto.
    pose proof (derivable_pt_lim_comp _ _ x _ _ (derivable_pt_lim_opp _ _ _ (derivable_pt_lim_id x))
      (P (- x) (IZR k) ltac:(lra))) as D.
    apply (derivable_pt_lim_scal _ (if Z.even k then 1 else -1)) in D.
    rewrite <- plus_IZR in *. rewrite power_of_opposite, Z.even_add in D.
    match type of D with derivable_pt_lim ?f _ ?d =>
      replace (IZR k * _) with d by (destruct (Z.even k); simpl; ring);
        apply (derivative_near f _ _ _ 1) end; auto; [lra|].
    intros. unfold mult_real_fct, comp, opp_fct, id. rewrite power_of_opposite. destruct (Z.even k); ring.
Qed.

Lemma slope_ok c x : regular true c x -> derivable_pt_lim (value c) x (slope c x).
Proof.
  induction c; cbn [regular slope]; intros H.
  - apply derivable_pt_lim_id.
  - apply derivable_pt_lim_const.
  - apply (derivable_pt_lim_opp (value c)); auto.
  - apply (derivable_pt_lim_plus (value c1) (value c2)); tauto.
  - apply (derivable_pt_lim_mult (value c1) (value c2)); tauto.
  - destruct H as [H K]. apply (derivable_pt_lim_comp (value c) (fun y => power y (num n))); auto.
    rewrite num_add. apply derivative_of_power. revert K.
    destruct (is_whole_spec n); compare_all; simpl; auto.
  - apply (derivable_pt_lim_comp (value c) exp); auto using derivable_pt_lim_exp.
  - rewrite power_inverse. apply (derivable_pt_lim_comp (value c) ln); [|apply derivable_pt_lim_ln]; tauto.
Qed.

Lemma continuous_if_derivable f x d : derivable_pt_lim f x d -> continuity_pt f x.
Proof. intros. apply derivable_continuous_pt. now exists d. Qed.

Lemma root_continuous n : ~ whole n -> 0 < n -> continuity_pt (fun y => power y n) 0.
Proof.
  intros W N e E. exists (exp (ln e / n)). split; [apply exp_pos|]. intros y [_ Y]. simpl in *.
  unfold R_dist in *.
  rewrite power_of_0, Rminus_0_r in * by lra.
  destruct (Rlt_dec 0 y); [|rewrite power_root, Rabs_R0; auto; lra].
  rewrite Rabs_pos_eq in * by (try apply power_at_least_0; lra).
  rewrite power_positive, <- (exp_ln e) by easy.
  apply exp_increasing. apply ln_increasing in Y; auto. rewrite ln_exp in Y.
  replace (ln e) with (n * (ln e / n)) by (field; lra). nra.
Qed.

Lemma curve_continuous c x : regular false c x -> continuity_pt (value c) x.
Proof.
  induction c; cbn [regular]; intros H.
  - apply derivable_continuous, derivable_id.
  - now apply continuity_pt_const.
  - apply (continuity_pt_opp (value c)); auto.
  - apply (continuity_pt_plus (value c1) (value c2)); tauto.
  - apply (continuity_pt_mult (value c1) (value c2)); tauto.
  - destruct H as [H K]. apply (continuity_pt_comp (value c) (fun y => power y (num n))); auto.
    pose proof (fun H => continuous_if_derivable _ _ _ (derivative_of_power (value c x) (num n) H)) as D.
    revert K. destruct (is_whole_spec n); compare_all; simpl; auto. intros [| <-]; auto using root_continuous.
  - apply (continuity_pt_comp (value c) exp); auto. eapply continuous_if_derivable, derivable_pt_lim_exp.
  - apply (continuity_pt_comp (value c) ln); [|eapply continuous_if_derivable, derivable_pt_lim_ln]; tauto.
Qed.

Lemma rule_mean_value k c a b : 0 < b - a -> regular false c a -> regular false c b ->
  (forall u, 0 < u - a -> 0 < b - u -> regular true c u /\ holds k (slope c u)) ->
    holds k (value c b - value c a).
Proof.
  intros L A B H.
  assert (D : forall u, a < u < b -> derivable_pt_lim (value c) u (slope c u)) by (intros; apply slope_ok, H;
    lra).
  destruct (MVT (value c) id a b (fun u U => exist _ _ (D u U)) (fun u _ =>
      exist _ _ (derivable_pt_lim_id u)))
    as [u [U E]]; [lra| |intros; apply derivable_continuous, derivable_id|].
  - intros u [[| <-] [| ->]]; auto using curve_continuous. eapply continuous_if_derivable, D. lra.
  - simpl in E. unfold id in E. destruct (H u) as [_ K]; try lra. destruct k; simpl in *; nra.
Qed.
